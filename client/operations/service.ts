import type { OperationsChoice, Readings } from "../../protocol/operations-view.ts";
import type { ServiceClient } from "./service-client.ts";

/** A service that the view can turn to, on this machine or another. */
export interface Service {
  readonly id: string;
  readonly label: string;
  /** The project that it serves: its Deployments are edited there, and its runs are forked there. */
  readonly root: string;
  readonly address: string | undefined;
  /** Refuses if there is nothing to speak to, or no token. */
  client(): Promise<ServiceClient>;
  read(choice: OperationsChoice): Promise<Readings>;
}
