import { writeFileSync } from "node:fs";
import { jsonSchemaText } from "../src/workflow/json-schema.ts";

writeFileSync(new URL("../schema/workflow.schema.json", import.meta.url), jsonSchemaText());
