export { default } from "punycode/punycode.js";
