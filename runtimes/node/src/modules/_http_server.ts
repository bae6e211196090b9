export { default } from "./http";
