package dev.lockstep.access.internal;

import dev.lockstep.format.Repair;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.sql.internal.QueryStatement;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Removes from an error what its caller may not see. An error about a bug, or about the store's files, source or sinks, is shown
 * whole only with the right to all tables. A view's failure can quote a table's names and values, so a caller without a token gets little more than its code.
 */
public final class Redaction {
    private static final Set<Fact> OF_THE_STORE = EnumSet.of(Fact.FILE, Fact.SOURCE, Fact.SLOT, Fact.SINK, Fact.TOPIC);
    private static final Set<Fact> OF_THE_VIEW =
            EnumSet.of(Fact.VIEW, Fact.REVISION, Fact.TRANSACTION, Fact.LIMIT, Fact.NEED, Fact.OLDEST);
    private static final Set<ErrorCode> OF_A_REQUEST = EnumSet.of(ErrorCode.REVISION_UNKNOWN, ErrorCode.REVISION_GONE);

    private Redaction() {}

    public static LockstepException of(LockstepException error, Principal caller) {
        boolean concernsTheStore = error.code().errorClass() == ErrorClass.BUG
                || error.facts().entrySet().stream().anyMatch(Redaction::isOfTheStore);
        if (!caller.hasToken() && error.code() == ErrorCode.VIEW_MAY_DIFFER && !isViewFailure(error)) {
            return withOnly(error, fact -> fact.getKey() == Fact.REMEDY);
        } else if (!caller.hasToken() && (concernsTheStore || isViewFailure(error))) {
            return withOnly(error, fact -> OF_THE_VIEW.contains(fact.getKey()));
        }
        return caller.mayReadAll() || !concernsTheStore
                ? error
                : withOnly(error, fact -> !isOfTheStore(fact) && fact.getKey() != Fact.REMEDY);
    }

    public static StoredManifest of(StoredManifest manifest, Caller caller) {
        if (manifest.repair().isEmpty()) {
            return manifest;
        }
        return new StoredManifest(
                manifest.view(),
                manifest.revision(),
                manifest.commit(),
                manifest.changes(),
                manifest.totals(),
                manifest.repair().map(repair -> of(repair, caller.current())));
    }

    /** Hides the cause of a repair from a caller without a token, because it names a table. */
    public static Repair of(Repair repair, Principal caller) {
        return caller.hasToken()
                ? repair
                : new Repair("the view's rows may no longer be right", repair.firstVersion(), repair.lastVersion());
    }

    private static LockstepException withOnly(LockstepException error, Predicate<Map.Entry<Fact, String>> isTold) {
        LockstepException told = error.code().error(error.code().meaning());
        error.facts().entrySet().stream().filter(isTold).forEach(fact -> told.with(fact.getKey(), fact.getValue()));
        return told;
    }

    /** Recognises a view's stored failure by its facts, which always include the view and the revision that it could not make. */
    private static boolean isViewFailure(LockstepException error) {
        return error.facts().containsKey(Fact.VIEW)
                && error.facts().containsKey(Fact.REVISION)
                && !OF_A_REQUEST.contains(error.code());
    }

    /**
     * Whether a fact is about the store. A query's errors give the query as their file, which is the caller's own and
     * is not hidden.
     */
    private static boolean isOfTheStore(Map.Entry<Fact, String> fact) {
        return OF_THE_STORE.contains(fact.getKey()) && !fact.equals(Map.entry(Fact.FILE, QueryStatement.FILE));
    }
}
