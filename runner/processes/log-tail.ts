const KEPT_CHARACTERS = 2000;

/** The end of what a program prints. */
export class LogTail {
  private kept = "";
  private wasCut = false;

  add(text: string): void {
    this.wasCut ||= this.kept.length + text.length > KEPT_CHARACTERS;
    this.kept = (this.kept + text).slice(-KEPT_CHARACTERS);
  }

  /** Cut between words only, so that a credential in it is either whole, and masked, or absent. */
  get text(): string {
    return (this.wasCut ? this.kept.replace(/^\S*/, "…") : this.kept).trimEnd();
  }
}
