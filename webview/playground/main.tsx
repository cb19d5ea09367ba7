import { mount } from "../mount.tsx";
import { PlaygroundView } from "./playground-view.tsx";

mount(<PlaygroundView />);
