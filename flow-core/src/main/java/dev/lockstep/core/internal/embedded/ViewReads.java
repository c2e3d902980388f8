package dev.lockstep.core.internal.embedded;

import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.format.ViewReader;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

/** The readers, query results and key indexes that a {@code FlowEngine} has made, which close with it. */
public final class ViewReads {
    private final EngineHost host;
    private final Map<String, KeyIndex> indexes = new ConcurrentHashMap<>();
    private final Set<ViewReader> readers = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private final Set<QueryResult> results =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    public ViewReads(EngineHost host) {
        this.host = host;
    }

    public ViewReader reader(String view) {
        host.requireReadable();
        ViewReader reader = host.engine().reader(view);
        readers.add(reader);
        return reader;
    }

    void closeWithEngine(QueryResult result) {
        results.add(result);
    }

    public KeyIndex index(String view) {
        host.requireReadable();
        return indexes.computeIfAbsent(view, name -> {
            host.view(name);
            return new KeyIndex(host, name);
        });
    }

    public void dropIndex(String view) {
        Optional.ofNullable(indexes.remove(view)).ifPresent(KeyIndex::close);
    }

    public void close() {
        try (Closer all = new Closer()) {
            List.copyOf(readers).forEach(reader -> all.add(reader::close));
            List.copyOf(results).forEach(result -> all.add(result::close));
            indexes.values().forEach(index -> all.add(index::close));
        }
    }
}
