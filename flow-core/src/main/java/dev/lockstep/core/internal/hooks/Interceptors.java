package dev.lockstep.core.internal.hooks;

import dev.lockstep.core.intercept.CommitInterceptor;
import dev.lockstep.core.intercept.TableInterceptor;
import dev.lockstep.core.intercept.ViewInterceptor;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.Notices;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** An engine's interceptors. An exception from a hook that can veto becomes REJECTED, and one from an observer only a warning. */
public record Interceptors(
        List<TableInterceptor> tables,
        List<ViewInterceptor> views,
        List<CommitInterceptor> commits,
        Consumer<String> notices) {
    public static final Interceptors NONE = new Interceptors(List.of(), List.of(), List.of(), notice -> {});

    public Interceptors {
        tables = List.copyOf(tables);
        views = List.copyOf(views);
        commits = List.copyOf(commits);
    }

    public Optional<TableHooks> forTable(RelationName name, Schema schema) {
        return tables.isEmpty()
                ? Optional.empty()
                : Optional.of(new TableHooks(tables, name, new SchemaColumns(schema), List.of(), Map.of()));
    }

    public void beforeCommit(Commit commit) {
        for (CommitInterceptor interceptor : commits) {
            try {
                interceptor.beforeCommit(commit.source(), commit.transaction());
            } catch (RuntimeException e) {
                throw rejection(e).with(Fact.TRANSACTION, commit.transaction());
            }
        }
    }

    public void afterCommit(Commit commit) {
        observe(
                commits,
                interceptor -> interceptor.afterCommit(commit.source(), commit.transaction(), commit.version()));
    }

    public void activated(String view, UUID identity) {
        observe(views, interceptor -> interceptor.activated(view, identity));
    }

    public void retired(String view, UUID identity) {
        observe(views, interceptor -> interceptor.retired(view, identity));
    }

    /** Shows a view's changes to its observers, and closes them. */
    public void show(HookPhase phase, String view, Schema before, Schema after, Changes changes) {
        SchemaColumns old = new SchemaColumns(before);
        SchemaColumns columns = new SchemaColumns(after);
        try (changes) {
            for (Change change = changes.next(); change != null; change = changes.next()) {
                RowChange rows = new RowChange(old.rowOrNull(change.before()), columns.rowOrNull(change.after()));
                for (long copy = 0; copy < change.copies(); copy++) {
                    observe(views, interceptor -> phase.show(interceptor, view, rows));
                }
            }
        }
    }

    private <T> void observe(List<T> chain, Consumer<T> hook) {
        for (T interceptor : chain) {
            try {
                hook.accept(interceptor);
            } catch (RuntimeException e) {
                Notices.of(notices).warn("An interceptor that only observes threw " + describe(e));
            }
        }
    }

    static LockstepException rejection(RuntimeException cause) {
        return ErrorCode.REJECTED.error("an interceptor threw " + describe(cause), cause);
    }

    private static String describe(RuntimeException thrown) {
        return thrown instanceof LockstepException own ? own.code() + ": " + own.plainMessage() : thrown.toString();
    }
}
