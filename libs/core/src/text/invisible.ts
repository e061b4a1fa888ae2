/**
 * One character that takes no room or reorders its neighbours. Whoever approves a call must see these. Tabs and line
 * ends show as themselves. The console bundles this file, so it imports nothing.
 */
export const INVISIBLE = /((?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/gu;
