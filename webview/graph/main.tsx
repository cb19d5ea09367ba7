import { mount } from "../mount.tsx";
import { GraphView } from "./graph-view.tsx";

mount(<GraphView />);
