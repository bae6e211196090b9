import { constants } from "../fs/constants";
import { dlopen, errno, priority, signals } from "../os/constants";

export default Object.freeze({ ...dlopen, ...errno, ...priority, ...signals, ...constants });
