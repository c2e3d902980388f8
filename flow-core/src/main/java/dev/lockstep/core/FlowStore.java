package dev.lockstep.core;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.command.QueryRunner;
import dev.lockstep.core.internal.command.StoreBackend;
import dev.lockstep.core.internal.command.Verification;
import dev.lockstep.core.internal.control.AnswerCodec;
import dev.lockstep.core.internal.control.ControlRequest;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.query.QueryRequest;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.core.status.StoreStatus;
import dev.lockstep.core.status.ViewOutcome;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.output.TerminalText;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The queries and commands of a store, which work from inside or outside its engine's process. A {@link FlowEngine} is one, and
 * a {@link StoreClient} reaches any store in a folder. Any thread may call either.
 *
 * <pre>{@code
 * void mend(FlowStore store) {
 *     for (ViewStatus view : store.status().views()) {
 *         if (view.failure().isPresent()) {
 *             store.rebuild(view.name(), RebuildFrom.STORED_TABLES);
 *         }
 *     }
 * }
 * }</pre>
 *
 * <p>A lifecycle command is durable when it returns, and safe to repeat. It returns once its views have gone as far as they
 * can.
 */
public abstract sealed class FlowStore permits FlowEngine, StoreClient {
    private final StoreBackend backend;

    FlowStore(StoreBackend backend) {
        this.backend = backend;
    }

    /** How each view stands. It reads only small files, so it answers while the engine is busy. */
    public final StoreStatus status() {
        return backend.status();
    }

    /** Runs a SELECT once, at the newest version and within the default budget. The parameters stand for {@code ?} or {@code $1}. */
    public final QueryResult query(String sql, @Nullable Object... parameters) {
        return query(QueryRequest.of(sql, parameters));
    }

    /** Runs a SELECT once. It computes beside the engine, which only hands out pages of its tables. */
    public final QueryResult query(QueryRequest request) {
        return QueryRunner.run(request, backend);
    }

    /** A view's columns, key and operators, with the state that each operator keeps. The text is for people. */
    public final String explain(String view) {
        return backend.read(unused -> {
            StoreCatalog catalog = new StoreFolder(backend.folder()).catalog().current();
            return catalog.holder(view).explain(catalog);
        });
    }

    /** Starts the new views of a flow, and refuses a view whose SQL has changed. Views that the flow leaves out go on. */
    public final List<ViewOutcome> activate(FlowDefinition flow) {
        return outcomesOf(flow.activation(false));
    }

    /** As {@link #activate(FlowDefinition)}, but a view whose SQL has changed is rebuilt. */
    public final List<ViewOutcome> replace(FlowDefinition flow) {
        return outcomesOf(flow.activation(true));
    }

    /** Holds a view at its newest revision. The log is kept for it, and the views that read it wait. */
    public final ViewOutcome pause(String view) {
        return outcomesOf(ControlRequest.pause(view)).get(0);
    }

    /** Lets a paused view publish every revision that it missed, and go on. */
    public final ViewOutcome resume(String view) {
        return outcomesOf(ControlRequest.resume(view)).get(0);
    }

    /**
     * Computes a view anew beside the old one, and gives it the name once it has caught up. It has a new identity, and starts
     * at revision 0. The views that read it are rebuilt with it.
     */
    public final List<ViewOutcome> rebuild(String view, RebuildFrom from) {
        return outcomesOf(ControlRequest.rebuild(view, from == RebuildFrom.SOURCE));
    }

    /** Rebuilds every view. From the source and on a stopped store, it starts over from that source, as after a lost slot. */
    public final List<ViewOutcome> rebuildAll(RebuildFrom from) {
        return outcomesOf(ControlRequest.rebuildAll(from == RebuildFrom.SOURCE));
    }

    private List<ViewOutcome> outcomesOf(ControlRequest request) {
        return AnswerCodec.readOutcomes(backend.send(request));
    }

    /** Removes a view, with its revisions and its state. A view that is pinned, or that another reads, is refused. */
    public void retire(String view) {
        backend.send(ControlRequest.retire(view));
    }

    /** Keeps a view's newest revision, and all after it, from retention. A pin that exists stays. Gives the pinned revision. */
    public final long pin(String view, String pin) {
        return pin(view, pin, Optional.empty(), OptionalLong.empty());
    }

    /** Keeps a revision, and all after it, from retention. A pin that exists moves there. */
    public final long pin(String view, String pin, long revision) {
        return pin(view, pin, Optional.empty(), OptionalLong.of(revision));
    }

    /** Pins a revision of an identity, which may be one from before a rebuild. Either defaults to the newest. */
    public final long pin(String view, String pin, Optional<UUID> identity, OptionalLong revision) {
        if (pin.isBlank() || !pin.equals(TerminalText.escape(pin))) {
            throw ErrorCode.BAD_ARGUMENT.error("a pin needs a name, without control characters");
        }
        return Long.parseLong(backend.send(ControlRequest.pin(view, pin, revision, identity)));
    }

    /** Removes a pin, and says whether there was one. */
    public final boolean unpin(String view, String pin) {
        return Boolean.parseBoolean(backend.send(ControlRequest.unpin(view, pin)));
    }

    /** Verifies all views, as {@link #verify(VerifyRequest)} does. */
    public final List<LockstepException> verify() {
        return verify(VerifyRequest.all());
    }

    /**
     * Checks every checksum and digest chain, and recomputes each view from the stored tables. It reads a frozen copy, so a
     * running engine goes on meanwhile. It gives the faults of single views and tables, and throws damage to what all share.
     */
    public final List<LockstepException> verify(VerifyRequest request) {
        Verification verification = new Verification(backend, request.view(), request.report());
        return request.comparesSource() ? verification.againstSource() : verification.alone();
    }

    /**
     * Copies the store as it is now into a new or empty folder, and verifies the copy. A running engine goes on meanwhile.
     * Gives the number of files.
     *
     * @see StoreClient#restore
     */
    public final int backup(Path target) {
        return new Verification(backend, Optional.empty(), line -> {}).backUp(target);
    }
}
