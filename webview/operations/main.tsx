import { mount } from "../mount.tsx";
import { OperationsView } from "./operations-view.tsx";

mount(<OperationsView />);
