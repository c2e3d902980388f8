package dev.lockstep.core;

import java.util.Optional;
import java.util.function.Consumer;

/**
 * What {@link FlowStore#verify(VerifyRequest)} checks.
 *
 * <pre>{@code
 * store.verify(VerifyRequest.all().againstSource().reportingTo(System.out::println));
 * }</pre>
 *
 * @param view the one view to check, or nothing for all
 * @param comparesSource whether the stored tables are also compared with the default source, which must be a database
 * @param report takes a line for each thing that is checked, and for each row that differs
 */
public record VerifyRequest(Optional<String> view, boolean comparesSource, Consumer<String> report) {
    /** Checks every view. */
    public static VerifyRequest all() {
        return new VerifyRequest(Optional.empty(), false, line -> {});
    }

    /** Checks one view, and the files that all views share. */
    public static VerifyRequest ofView(String view) {
        return new VerifyRequest(Optional.of(view), false, line -> {});
    }

    /** Also compares the stored tables with the database. A stopped store first catches up with it. */
    public VerifyRequest againstSource() {
        return new VerifyRequest(view, true, report);
    }

    /** Passes on each line of the report as it is found. */
    public VerifyRequest reportingTo(Consumer<String> lines) {
        return new VerifyRequest(view, comparesSource, lines);
    }
}
