export { default } from "./crypto-keys.setup.mjs";
