export { default } from "../inspector";
