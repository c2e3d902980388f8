package dev.lockstep.core.internal;

import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.query.TablePage;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.row.KeySpans;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A snapshot of a running engine in this process. The engine goes on working between the pages that are read. Any thread may use it. */
public final class LiveSnapshot implements StoreSnapshot {
    private final LiveEngine engine;
    private final StoreCatalog catalog;
    private final long version;

    /** Used only under the engine's lock, and null once it is closed. */
    private Engine.@Nullable Hold hold;

    private LiveSnapshot(LiveEngine engine, Engine.Hold hold, StoreCatalog catalog) {
        this.engine = engine;
        this.hold = hold;
        this.version = hold.version();
        this.catalog = catalog;
    }

    public static LiveSnapshot of(LiveEngine engine) {
        return engine.call(core -> new LiveSnapshot(engine, core.holdTables(), core.catalog()));
    }

    @Override
    public Path folder() {
        return engine.folder();
    }

    @Override
    public StoreCatalog catalog() {
        return catalog;
    }

    @Override
    public long version() {
        return version;
    }

    @Override
    public long keepFrom(long wanted) {
        return engine.call(core -> {
            Engine.Hold former = held();
            hold = core.holdTablesFrom(wanted);
            former.release().run();
            return hold.version();
        });
    }

    @Override
    public TablePage read(int table, long at, KeySpans keys) {
        return engine.call(core -> {
            held();
            // A hold keeps old versions of rows, but not the rows of a table that nothing reads any more.
            if (core.catalog().tables().get(table).isReleased()) {
                throw ErrorCode.TABLE_NOT_CAPTURED
                        .error("the store let go of the table while the query read it")
                        .with(Fact.TABLE, catalog.tables().get(table).name());
            }
            return core.page(table, at, keys);
        });
    }

    private Engine.Hold held() {
        if (hold == null) {
            throw ErrorCode.QUERY_CANCELLED.error("the query's snapshot has been released");
        }
        return hold;
    }

    @Override
    public void close() {
        engine.run(unused -> {
            if (hold != null) {
                hold.release().run();
                hold = null;
            }
        });
    }
}
