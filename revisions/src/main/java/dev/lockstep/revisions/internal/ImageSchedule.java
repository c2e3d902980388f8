package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.error.Fact;
import dev.lockstep.format.internal.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Jobs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a new image in the background once the deltas since the last one outweigh it. Images therefore take no more
 * room than the deltas do, and reading a revision costs a small multiple of its size.
 */
public final class ImageSchedule implements AutoCloseable {
    private static final long MIN_DELTA_BYTES = 16 << 20;

    private final PublishedView view;
    private final Path scratch;
    private final Executor background;
    private final Consumer<String> notices;
    private @Nullable CompletableFuture<Long> job;
    private long imageBytes;
    /** How far the writer's count of appended bytes was at the last image; negative if that was before it opened. */
    private long appendedAtImage;

    public ImageSchedule(PublishedView view, Path scratch, Executor background, Consumer<String> notices) {
        this.notices = notices;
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
            finish(job);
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

    /** Images only make reads faster, so a fault in one stops nothing. A damaged one goes, and an older one serves. */
    private void finish(CompletableFuture<Long> ended) {
        try {
            imageBytes = Jobs.await(ended);
        } catch (LockstepException e) {
            notices.accept("view " + view.descriptor().name() + " could not write an image: " + e.report());
            Disk.list(view.files().images()).stream()
                    .filter(image -> image.toString().equals(e.facts().get(Fact.FILE)))
                    .forEach(Disk::delete);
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
            finish(job);
        }
    }
}
