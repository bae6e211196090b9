export { default } from "./tls";
