# Halyard, a made-up maker of temperature sensors, and three of its customers.
output: ../output
timezone: UTC
company: { domains: [halyard.example] }
competitors: [Frostline]

sources:
  salesforce:
    export: salesforce
    fields:
      plan: Plan__c
      status: Status__c
      taxId: Tax_ID__c
      language: Language__c
      resolution: Resolution__c
      invoices:
        object: Invoice__c
        date: Invoice_Date__c
        dueDate: Due_Date__c
        total: Total__c
        currency: CurrencyIsoCode
        status: Status__c
  gong: { export: gong }
  slack: { export: slack }
  documents: { path: uploads }
  notes: { path: notes }

links:
  channels:
    - { match: "ext-{customer}", audience: customer }
    - { match: "deal-{customer}" } # internal; #general matches neither, so it is unassigned
  uploads:
    - { match: "{customer}/**", audience: customer }
