import { mount } from "../mount.tsx";
import { EvaluationView } from "./evaluation-view.tsx";

mount(<EvaluationView />);
