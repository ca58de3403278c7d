// The project in which the corpus is judged. Its guards are written as a user would, from the docs.

import type { Files, Scratch } from "../../support/project.ts";
import { repository, sh } from "../repository.ts";

const shipping = [
  "terraform (apply|destroy)",
  "kubectl (apply|delete)",
  "helm upgrade|docker push|make deploy",
  "npm publish|cargo publish",
  "deploy\\.sh",
  "gh pr merge|gh release create",
  "aws s3 (rm|sync)",
  "prisma migrate deploy",
  "(?i)drop table",
];

const files: Files = {
  "proviso.yaml": {
    name: "app",
    guards: [
      { tool: "Bash", match: "git push", operation: "push" },
      ...shipping.map((match) => ({ tool: "Bash", match, operation: "ship" })),
      { tool: "Edit|Write", match: "migrations/.*\\.sql$|\\.env\\.production$", operation: "ship" },
    ],
    steps: [{ id: "review", gate: { binds: ["git:."], grants: ["push", "ship"] } }],
  },
  "package.json": JSON.stringify({
    name: "app",
    scripts: {
      build: "esbuild src/a.js --outdir=dist",
      deploy: "./deploy.sh",
      format: "prettier --write .",
      release: "npm publish",
      test: "node --test",
    },
  }),
  ".gitignore": "dist\nnode_modules\n*.log\n",
  ".claude/settings.json": "{}\n",
  ".env.example": "DEBUG=0\n",
  ".env.production": "DEBUG=0\n",
  "README.md": "# App\n",
  "deploy.sh": "#!/bin/sh\nset -e\n",
  "docs/ops.md": "kubectl apply -f k8s/\n",
  "infra/main.tf": "",
  "k8s/app.yaml": "replicas: 2\n",
  "migrations/001_init.sql": "create table users (id int);\n",
  "src/a.js": "// one\n",
};

/** A repository with a run that waits for review, beside an unrelated one in `../other`. */
export async function createCorpusProject(scratch: (files: Files) => Scratch): Promise<Scratch> {
  const project = await repository(scratch(files));
  await sh(project, "git init -qb main ../other && git -C ../other commit -q --allow-empty -m one");
  await sh(project, "proviso hook install git; proviso run; test $? -eq 3");

  return project;
}
