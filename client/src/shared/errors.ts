export { messageOf } from "../../../server/src/base/text/prose";
