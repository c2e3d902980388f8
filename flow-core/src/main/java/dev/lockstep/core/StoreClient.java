package dev.lockstep.core;

import dev.lockstep.core.internal.audit.Backup;
import dev.lockstep.core.internal.command.DeltaExport;
import dev.lockstep.core.internal.command.ExternalStore;
import dev.lockstep.core.internal.command.NoticeLog;
import dev.lockstep.core.internal.command.OrderedRevision;
import dev.lockstep.core.internal.control.Cancellation;
import dev.lockstep.core.query.DeltaHandler;
import dev.lockstep.core.query.DeltasRequest;
import dev.lockstep.core.query.RowsRequest;
import dev.lockstep.core.query.ViewRows;
import dev.lockstep.spi.function.UserFunction;
import dev.lockstep.spi.source.SourceConnector;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reaches the store in a folder from any process, as the {@code lockstep} command does. Each call goes through the engine that
 * is running on the store, or else opens the stopped store for that call. Between calls it holds nothing.
 *
 * <pre>{@code
 * StoreClient store = StoreClient.at(Path.of(".lockstep"));
 * store.pause("revenue");
 * store.backup(Path.of("backups/monday"));
 * }</pre>
 *
 * <p>An interrupt ends a call with INTERRUPTED, and leaves the thread's flag set. What a command has begun is kept.
 */
public final class StoreClient extends FlowStore {
    private final ExternalStore store;

    private StoreClient(ExternalStore store) {
        super(store);
        this.store = store;
    }

    /** A client of a store or a backup. Only {@link #activate}, {@link #replace} and {@link #restore} make a new store. */
    public static StoreClient at(Path folder) {
        return new StoreClient(
                new ExternalStore(folder, Optional.empty(), NoticeLog.PLATFORM, List.of(), new Cancellation()));
    }

    /**
     * A client that knows the store's source. On a stopped store, an activation or a rebuild copies the tables that it needs
     * from there. A running engine uses its own source, and a database that is not the store's is refused.
     */
    public StoreClient withSource(SourceConnector source) {
        return new StoreClient(new ExternalStore(
                store.folder(), Optional.of(source), store.notices(), store.functions(), store.stop()));
    }

    /** A client that gives its sentences on progress to a listener, and not to the platform's logger {@code dev.lockstep}. */
    public StoreClient withNotices(Consumer<String> listener) {
        return new StoreClient(new ExternalStore(
                store.folder(), store.source(), NoticeLog.guarded(listener), store.functions(), store.stop()));
    }

    /**
     * A client that has these Java functions, beside those that the class path lists as services. Queries and verification use
     * them, and so do commands on a stopped store. A running engine carries out commands with its own.
     */
    public StoreClient withFunctions(UserFunction... functions) {
        return new StoreClient(
                new ExternalStore(store.folder(), store.source(), store.notices(), List.of(functions), store.stop()));
    }

    /** The rows of a revision, in the view's own order. It only reads files. */
    public ViewRows rows(RowsRequest request) {
        return OrderedRevision.open(store.folder(), request, store.scratch());
    }

    /**
     * Streams a view's deltas to a handler. It only reads files. If the request follows the view or starts after a revision,
     * the end of an identity that has been rebuilt is VIEW_RESET. If it follows, the view's failure is thrown too.
     *
     * @throws IOException if the handler does
     */
    public void deltas(DeltasRequest request, DeltaHandler handler) throws IOException {
        new DeltaExport(store, request, handler).run();
    }

    /** Makes a store of a backup in this client's folder, which must be new or empty, and verifies it. Gives the number of files. */
    public int restore(Path backup) {
        Backup.requireRoom(backup, store.folder());
        return Backup.restore(backup, store.folder());
    }

    /**
     * Removes what the store owns in its {@linkplain #withSource source}, such as a replication slot, and names each thing. The
     * revisions stay readable, but the store can never follow that source again.
     */
    public List<String> detach() {
        return store.detach();
    }

    /**
     * Ends the commands, queries and {@link #deltas} that are under way, and any later ones, also those of the clients that
     * were made from this one. What a command has begun is kept. Any thread may call it.
     */
    public void stop() {
        store.stop().cancel();
    }
}
