package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Jobs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Writes a new image in the background once the deltas since the last one outweigh it. Images therefore take no more
 * room than the deltas do, and reading a revision costs a small multiple of its size.
 */
final class ImageSchedule implements AutoCloseable {
    private static final long MIN_DELTA_BYTES = 16 << 20;

    private final PublishedView view;
    private final Path scratch;
    private final Executor background;
    private @Nullable CompletableFuture<Long> job;
    private long imageBytes;
    /** How far the writer's count of appended bytes was at the last image; negative if that was before it opened. */
    private long appendedAtImage;

    ImageSchedule(PublishedView view, Path scratch, Executor background) {
        this.view = view;
        this.scratch = scratch;
        this.background = background;
        ViewFiles files = view.files();
        long image = Image.newestThrough(files, Long.MAX_VALUE);
        this.imageBytes = sizeOf(Image.path(files, image));
        for (long segment : FileKind.DELTAS.numbersIn(files.deltas().folder()).tailSet(image, false)) {
            appendedAtImage -= sizeOf(FileKind.DELTAS.numbered(files.deltas().folder(), segment));
        }
    }

    /** Takes note of a published head. */
    void published(Totals totals, long appendedBytes) {
        if (job != null && job.isDone()) {
            imageBytes = Jobs.await(job);
            job = null;
        }
        if (totals.lastChanged() == 0) {
            imageBytes = Math.max(imageBytes, appendedBytes);
            appendedAtImage = appendedBytes;
        } else if (job == null && appendedBytes - appendedAtImage > Math.max(imageBytes, MIN_DELTA_BYTES)) {
            appendedAtImage = appendedBytes;
            job = CompletableFuture.supplyAsync(() -> write(totals), background);
        }
    }

    private long write(Totals totals) {
        try (Changes rows = view.rows(totals.lastChanged(), scratch)) {
            Image.write(view.files(), totals, rows);
        }
        return sizeOf(Image.path(view.files(), totals.lastChanged()));
    }

    private static long sizeOf(Path file) {
        return Files.exists(file) ? Disk.attempt(file, () -> Files.size(file)) : 0;
    }

    @Override
    public void close() {
        if (job != null) {
            Jobs.awaitEnd(job);
        }
    }
}
