package dev.lockstep.format.internal.catalog;

import dev.lockstep.format.internal.type.RelationName;
import java.util.Set;

/**
 * A way in which views of a table could differ from the source's own answer. Such a view is refused unless it accepts that.
 *
 * @param columns those concerned, or none for the whole table
 */
public record Caveat(Hazard hazard, RelationName table, Set<String> columns, String cause) {
    /** Stores keep these names. */
    public enum Hazard {
        /** Text that the source compares more loosely than Lockstep does. It concerns the views that compare it. */
        LOOSE_TEXT("exact_text"),
        /** Changes that the source makes and does not send. */
        CASCADE("ignore_cascades"),
        /**
         * A foreign key with an action, which the flow declares. It refuses no view, since only the events tell whether the
         * source sends its changes. The cause is the table whose deletes trigger it, or empty if other changes can.
         */
        FOREIGN_KEY(""),
        /** A default that events may carry in place of null. It refuses nothing. The cause is its literal, or empty. */
        DEFAULT("");

        private final String setting;

        Hazard(String setting) {
            this.setting = setting;
        }

        public String setting() {
            return setting;
        }

        /** The statement by which a flow accepts it for the views that follow. */
        public String acceptance() {
            return "SET lockstep." + setting + " = on;";
        }
    }
}
