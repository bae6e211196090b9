import * as types from "../../util/types";

export default { ...types };
