plugins: [./reviews.js]
sources:
  salesforce: { export: Account.csv }
  reviews: { export: reviews.json, maxStars: 3 }
