package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.benchmarks.engine.Meter;
import dev.lockstep.benchmarks.engine.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What each reader spends on the same backlog in PostgreSQL, net of a backlog of one change. */
public record Backlog(int orders, int sales, Meter meter, Path folder) {
    /** By the readers' names. Lockstep must be among them, on this store. */
    public Map<String, Usage> measure(List<BacklogReader> readers, LockstepStore store) throws IOException {
        try (Shop shop = new Shop(orders)) {
            Map<String, Usage> startUps = drain(shop, readers, "start", 0);
            Map<String, Usage> usages = drain(shop, readers, "whole", sales);
            usages.replaceAll((name, whole) -> whole.netOf(startUps.getOrDefault(name, whole)));
            store.requireRevision(Shop.VIEW, sales + 2L);
            shop.requireSameRows(store);
            return usages;
        }
    }

    private Map<String, Usage> drain(Shop shop, List<BacklogReader> readers, String slot, int count)
            throws IOException {
        for (BacklogReader reader : readers) {
            reader.prepare(shop, slot, folderOf(reader, slot));
        }
        shop.sell(count);
        shop.mark();
        shop.settle();
        Map<String, Usage> usages = new LinkedHashMap<>();
        for (BacklogReader reader : readers) {
            List<String> command = reader.command(shop, slot, (long) count * Shop.CHANGES_PER_SALE + 1);
            usages.put(reader.name(), meter.measure(command, folderOf(reader, slot)));
        }
        return usages;
    }

    private Path folderOf(BacklogReader reader, String slot) throws IOException {
        return Files.createDirectories(folder.resolve(reader.name()).resolve(slot));
    }
}
