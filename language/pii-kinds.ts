export const PII_KINDS = ["email", "phone", "credit_card", "iban", "ssn", "ip", "credential"] as const;

export type PiiKind = (typeof PII_KINDS)[number];
