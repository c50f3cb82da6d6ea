# A made-up company with a messy CRM, and no linking set up yet. docs/linking.md walks through it.
output: output
company: { domains: [halyard.example] }

sources:
  gong: { export: gong }
  slack: { export: slack }
  salesforce:
    export: salesforce
