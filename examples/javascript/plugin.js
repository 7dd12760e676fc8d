// A validator written against the bare WIT world, with no SDK.
import { log } from "vetbox:validator/host@1.0.0";

export const plugin = {
  validate({ files }) {
    log("debug", `checking ${files.length} files`);
    return { diagnostics: files.flatMap(checkScript), declined: [] };
  },
};

function checkScript({ path, content }) {
  const lines = content.replace(/^\uFEFF/, "").split("\n");
  const index = lines.findIndex((line) => line.endsWith("\r"));
  if (index < 0) return [];
  return [
    {
      severity: "error",
      path,
      // Columns count characters, whereas a string's length counts UTF-16 units.
      start: { line: index + 1, column: [...lines[index]].length },
      code: "shell-crlf/carriage-return",
      message: "this line ends in a carriage return",
      help: "save the script with Unix line endings",
      hideSource: false,
    },
  ];
}
