import { useSearchParams } from 'react-router';

/** State that is kept in the address, so that it can be reloaded and passed on. An empty value is left out. */
export function useAddress<Name extends string>(names: readonly Name[]) {
  const [parameters, setParameters] = useSearchParams();
  const values = Object.fromEntries(names.map((name) => [name, parameters.get(name) ?? ''])) as Record<Name, string>;
  const change = (changes: Partial<Record<Name, string>>) => {
    const given = Object.entries({ ...values, ...changes }).filter(([, value]) => value);
    setParameters(given as [string, string][], { replace: true });
  };
  return [values, change] as const;
}
