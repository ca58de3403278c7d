import { writeFileSync } from "node:fs";
import { cardSchemaText } from "../src/verifiers/card/schema/card.ts";
import { jsonSchemaText } from "../src/workflow/json-schema.ts";

writeFileSync(new URL("../schema/workflow.schema.json", import.meta.url), jsonSchemaText());
writeFileSync(new URL("../schema/card.schema.json", import.meta.url), cardSchemaText());
