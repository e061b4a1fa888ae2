/** Opens a statement that needs the tenant in this placeholder to exist, unless that is null. */
export function withTenant(placeholder: string): string {
  return `WITH seen AS (
    INSERT INTO tenants (id) SELECT ${placeholder}::text WHERE ${placeholder}::text IS NOT NULL ON CONFLICT DO NOTHING
  )`;
}
