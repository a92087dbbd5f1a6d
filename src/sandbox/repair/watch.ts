/** Something that commands are able to damage, and that can be put right afterwards. */
export interface Watch {
  /** Takes the present state as the right one. It is told whether earlier commands are still running. */
  accept(isHeld: boolean): Promise<void>;
  /** Undoes the damage done since, and says what it did. A thorough look also makes the checks that take longer. */
  mend(isThorough?: boolean): Promise<string[]>;
}
