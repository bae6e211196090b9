export { startServers as default } from "./http-server.mjs";
