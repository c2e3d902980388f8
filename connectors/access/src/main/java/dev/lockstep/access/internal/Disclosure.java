package dev.lockstep.access.internal;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.sql.internal.QueryStatement;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** What an error tells a caller. One about a bug, or the store's files, source or sinks, is whole only to those who may read all. */
public final class Disclosure {
    private static final Set<Fact> OF_THE_STORE = EnumSet.of(Fact.FILE, Fact.SOURCE, Fact.SLOT, Fact.SINK, Fact.TOPIC);

    private Disclosure() {}

    public static LockstepException of(LockstepException error, boolean mayReadAll) {
        boolean concernsTheStore = error.code().errorClass() == ErrorClass.BUG
                || error.facts().entrySet().stream().anyMatch(Disclosure::isOfTheStore);
        if (mayReadAll || !concernsTheStore) {
            return error;
        }
        LockstepException told = error.code().error(error.code().meaning());
        error.facts().entrySet().stream()
                .filter(fact -> !isOfTheStore(fact) && fact.getKey() != Fact.REMEDY)
                .forEach(fact -> told.with(fact.getKey(), fact.getValue()));
        return told;
    }

    /** The text of a caller's own query counts as a file too. */
    private static boolean isOfTheStore(Map.Entry<Fact, String> fact) {
        return OF_THE_STORE.contains(fact.getKey()) && !fact.equals(Map.entry(Fact.FILE, QueryStatement.FILE));
    }
}
