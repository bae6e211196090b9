import { search } from "../native/search";

search.install(String.prototype);
