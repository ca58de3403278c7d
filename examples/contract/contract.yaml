# Checks a contract and its fee workbook, with no model and no network:
#   proviso verify contract.yaml --input contract=contract.pdf --input fees=fees.xlsx
apiVersion: proviso/v1
kind: Verifier
metadata: { name: supplier-contract, version: 1.0.0 }
spec:
  description: A supplier's contract meets the purchasing policy and agrees with its fee workbook.
  inputs:
    contract: { type: media, formats: [pdf] }
    fees: { type: media, formats: [xlsx] }

  steps:
    - id: read_contract
      action: { kind: extract, from: inputs.contract }
    - id: read_fees
      action: { kind: extract, from: inputs.fees }

  requirements:
    - id: readable
      statement: Every page of the contract has text, so none is an unread scan.
      check:
        kind: assert
        each: steps.read_contract.output.pages[*].text
        operator: is_non_empty

    - id: no_errors
      statement: No cell of the workbook shows an error.
      check:
        kind: assert
        each: steps.read_fees.output.sheets[*].cells[*].error
        operator: is_null

    - id: payment
      statement: There are at least 30 days to pay an invoice.
      check:
        kind: code
        runtime: javascript
        entrypoint: check
        inputs: { pages: steps.read_contract.output.pages }
        source:
          inline: |
            function check({ pages }) {
              for (const { number, text } of pages) {
                const [quote, days] = /invoice\s+within\s+(\d+)\s+days/.exec(text) ?? [];
                if (!quote) continue;

                return {
                  outcome: Number(days) >= 30 ? "passed" : "failed",
                  reason: `Invoices are due in ${days} days.`,
                  citations: [{ slot: "contract", locator: { page: number }, quote }],
                };
              }
              return { outcome: "failed", reason: "No payment term was found.", citations: [] };
            }

    - id: termination
      statement: The customer may leave without giving a cause.
      check:
        kind: code
        entrypoint: check
        inputs: { pages: steps.read_contract.output.pages }
        source:
          inline: |
            def check(pages):
                quote = "The Customer may terminate this Agreement for convenience"
                for page in pages:
                    if quote in " ".join(page["text"].split()):
                        cited = {"slot": "contract", "locator": {"page": page["number"]}, "quote": quote}
                        return {"outcome": "passed", "reason": "The clause is there.", "citations": [cited]}
                return {"outcome": "failed", "reason": "No such clause was found.", "citations": []}

    - id: same_fee
      statement: The annual fee in the contract equals the workbook's total.
      check:
        kind: code
        runtime: javascript
        entrypoint: check
        inputs:
          pages: steps.read_contract.output.pages
          cells: steps.read_fees.output.sheets[0].cells
        source:
          inline: |
            function check({ pages, cells }) {
              const clause = /annual\s+fee\s+of\s+EUR\s+(\d+(?:,\d{3})*(?:\.\d+)?)/;
              const page = pages.find(({ text }) => clause.test(text));
              const row = cells.find(({ value }) => value === "Annual total")?.address.slice(1);
              const index = cells.findIndex(({ address }) => address === `D${row}`);
              if (!page || index < 0) {
                return { outcome: "inconclusive", reason: "The fee or the total was not found.", citations: [] };
              }

              const [quote, fee] = clause.exec(page.text);
              const total = cells[index].value;

              return {
                outcome: Number(fee.replaceAll(",", "")) === total ? "passed" : "failed",
                reason: `The contract says ${fee} and the workbook ${total}.`,
                citations: [
                  { slot: "contract", locator: { page: page.number }, quote },
                  { slot: "fees", locator: { json_pointer: `/sheets/0/cells/${index}` }, quote: String(total) },
                ],
              };
            }
