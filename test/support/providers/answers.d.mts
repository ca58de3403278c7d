export function answer(request: unknown, state?: object): object;
