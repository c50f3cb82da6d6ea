/** A tool from `name(parameter, optional?)` and its description. */
export function toolOf(signature, description = '', more = {}) {
  const [name, list = ''] = signature.split(/[()]/);
  const parameters = list.split(', ').filter(Boolean);
  const properties = Object.fromEntries(parameters.map((each) => [each.replace('?', ''), { type: 'string' }]));
  const required = parameters.filter((each) => !each.endsWith('?'));
  return { name, description, inputSchema: { type: 'object', properties, required }, ...more };
}

/** One tool a line: the label of its group or `-`, its signature, and its description after `|`. */
export function labelled(text) {
  const rows = text
    .trim()
    .split('\n')
    .map((line) => /^\s*(\S+) +([^|]+?)(?: \| (.*))?$/.exec(line))
    .map(([, label, signature, description]) => ({ label, tool: toolOf(signature, description) }));
  const labels = [...new Set(rows.map(({ label }) => label))].filter((label) => label !== '-');
  return {
    tools: rows.map(({ tool }) => tool),
    groups: labels.map((label) => rows.filter((row) => row.label === label).map(({ tool }) => tool.name)),
  };
}

export const LISTS = {
  'camelCase, in a shop': `
    A lookupOrderByNumber(orderNumber) | Looks up an order using its number.
    A fetchPurchaseDetails(id) | Retrieves a purchase with its line items.
    A orderSearch(text) | Search for orders.
    B getStockLevel(sku) | How much stock a product has.
    B checkInventoryLevel(sku, warehouse?) | Check the inventory level of a product.
    - orderStatus(orderNumber) | Returns the status of an order.
    - placeOrder(sku, quantity) | Places an order.
    - cancelOrder(orderNumber) | Cancels an order.
    - refundOrder(orderNumber) | Refunds an order in full.
    - getProduct(sku) | Get a product.
    - getProductReviews(sku) | Get reviews of a product.
    - exportOrdersCSV(from, to) | Export orders as CSV.`,
  'dotted, with the noun first': `
    A users.info(user) | Gets information about a user.
    A users.lookupByEmail(email) | Find a user with an email address.
    A whois(handle) | Finds the user with this handle.
    - users.list() | Lists all users in a team.
    - users.getPresence(user) | Gets a user's presence.
    - users.setPresence(presence) | Sets the presence.
    - jobs.getStatus(id) | Gets the status of a job.
    - servers.getStatus(id) | Gets the status of a server.
    - conversations.info(channel) | Retrieve information about a conversation.
    - conversations.history(channel) | Fetches a conversation's history of messages.
    - chat.postMessage(channel, text) | Sends a message to a channel.`,
  'several servers': `
    A mcp__crm__get_customer(id) | Get a customer from the CRM.
    A mcp__billing__find_customer_by_vat(vat) | Find a customer by VAT number.
    A helpdesk/search_people(q) | Search people in the help desk.
    B helpdesk/create_ticket(subject) | Create a ticket.
    B jira_add_ticket_v2(subject, body) | Adds a ticket.
    - helpdesk/get_ticket(id) | Get a ticket.
    - helpdesk/delete_ticket(id) | Delete a ticket.
    - mcp__crm__get_or_create_customer(email) | Get a customer.
    - mcp__billing__get_invoice(id) | Get an invoice of a customer.`,
  'a code host, with nothing to merge': `
    - get_issue(owner, repo, issue_number) | Get details of a specific issue, including its comments.
    - get_issue_comments(owner, repo, issue_number) | Get comments for a specific issue.
    - get_pull_request(owner, repo, pull_number) | Get details of a specific pull request.
    - get_pull_request_comments(owner, repo, pull_number) | Get comments for a specific pull request.
    - get_pull_request_files(owner, repo, pull_number) | Get the files changed in a pull request.
    - get_file_contents(owner, repo, path) | Get the contents of a file or directory.
    - list_commits(owner, repo) | Get list of commits of a branch.
    - get_commit(owner, repo, sha) | Get details for a commit.
    - merge_pull_request(owner, repo, pull_number) | Merge a pull request.
    - create_pull_request(owner, repo, title) | Create a pull request.
    - add_comment_to_issue(issue_number, body) | Add a comment.
    - add_comment_to_pull_request(pull_number, body) | Add a comment.
    - search_code(q) | Search for code across repositories.
    - search_repositories(q) | Search for repositories.`,
  'a CRM where users, contacts and customers differ': `
    - get_user(user_id) | Get a user by id.
    A get_contact(contact_id) | Get a contact by id.
    A search_contacts(text) | Search contacts.
    - get_customer(customer_id) | Get a customer by id.
    - get_lead(lead_id) | Get a lead by id.`,
  'leave, in other words': `
    A hr-timeOffRemaining(employeeId) | How many days off an employee has left.
    A hr-getHolidayAllowance(employeeId) | Returns the remaining holiday allowance.
    A hr-check_pto(employee_id) | Check the PTO balance of an employee.
    A hr-getEmployeeVacationBalance(employeeId) | Vacation days left.
    - hr-getSickLeaveBalance(employeeId) | Returns the sick leave balance, not vacation.
    - hr-getPublicHolidays(country) | Returns public holidays.
    - hr-vacationRequest(employeeId, from, to) | Checks the vacation balance and books the days.
    - hr-getVacationRequest(id) | Get a vacation request.
    - hr-adjustVacationBalance(employeeId, days) | Vacation days left are changed by this.`,
  'reading, finding and listing': `
    A read_file(path) | Reads a file.
    A readTextFile(path) | Reads a file as text.
    - get_file_info(path) | Gets the size and dates of a file.
    - get_user(id) | Gets one user.
    B get_users(page?) | Gets every user.
    B list_users() | Lists users.`,
  'no descriptions': `
    A GET_PATIENT_BY_MRN(mrn)
    A find-patient(name)
    A patients_search(q)
    B getLabResultsV1(patient)
    B getLabResultsV2(patient)
    - patient_update(id)
    - get_patient_allergies(id)
    - check_in_patient(id)
    - request_patient(id)
    - patient(id)`,
  'descriptions from one template': `
    - get_cpu_usage(host) | Get the current CPU usage of a host in percent.
    - get_memory_usage(host) | Get the current memory usage of a host in percent.
    - get_logs_for_pod(name) | Get the logs for a pod.
    - get_logs_for_node(name) | Get the logs for a node.
    - get_source_account(transfer) | Get the source account of a transfer.
    - get_target_account(transfer) | Get the target account of a transfer.
    - get_weather(city) | Get the weather for a city.
    - get_air_quality(city) | Get the air quality for a city.`,
};
