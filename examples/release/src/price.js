const discountPercent = 10;

/** Orders of ten or more get the discount. */
export function totalCents(unitCents, quantity) {
  const percent = quantity >= 10 ? 100 - discountPercent : 100;

  return Math.round((unitCents * quantity * percent) / 100);
}
