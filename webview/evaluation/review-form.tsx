import { type ReactNode, useState } from "react";
import type { Review } from "../../protocol/evaluation.ts";
import { send } from "../host.ts";
import { Button } from "../toolkit.ts";

export function formatTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function ReviewForm({ review }: { review: Review | undefined }): ReactNode {
  const [note, setNote] = useState(review?.note ?? "");
  return (
    <section className="review">
      <h2>Review</h2>
      <textarea
        aria-label="Note"
        placeholder="A note, saved with your verdict"
        value={note}
        onChange={({ target }) => setNote(target.value)}
      />
      <div>
        <Button appearance="secondary" onClick={() => send({ type: "review", verdict: "approved", note })}>
          Approve
        </Button>
        <Button appearance="secondary" onClick={() => send({ type: "review", verdict: "rejected", note })}>
          Reject
        </Button>
        <span role="status" className={review ? undefined : "muted"}>
          {review
            ? `${review.verdict === "approved" ? "Approved" : "Rejected"} by ${review.by}, ${formatTime(review.at)}`
            : "A verdict never moves the gate."}
        </span>
      </div>
    </section>
  );
}
