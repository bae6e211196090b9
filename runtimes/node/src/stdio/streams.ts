import { Input } from "./input";
import { Output } from "./output";

export const stdin = new Input();
export const stdout = new Output(1);
export const stderr = new Output(2);
