import { createContext } from "react";
import { send } from "../host.ts";

/** Sends a message about the run that a component is part of. A view that shows several runs says which. */
export const RunSender = createContext(send);
