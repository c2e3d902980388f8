package dev.lockstep.revisions.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.BackgroundTask;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.Journal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a new image in the background once the deltas since the last one outweigh it. Images therefore take no more
 * room than the deltas do, and reading a revision costs a small multiple of its size. The same rule decides when an image
 * of the oldest revision is worth writing, so that the deltas before it can go. A conversion gets an image at once, since a read
 * across one must sort all rows again.
 */
final class ImageSchedule implements AutoCloseable {
    private static final long MIN_DELTA_BYTES = 16 << 20;

    private final Supplier<ViewDescriptor> view;
    private final ViewFiles files;
    private final ImageResources imageResources;
    private @Nullable BackgroundTask<Long> job;
    private volatile boolean closed;
    private long imageBytes;

    /** The revision up to which each conversion has had an image started. */
    private long convertedThrough;
    /** How far the writer's count of appended bytes was at the last image; negative if that was before it opened. */
    private long appendedAtImage;

    ImageSchedule(Supplier<ViewDescriptor> view, ViewFiles files, ImageResources imageResources) {
        this.view = view;
        this.files = files;
        this.imageResources = imageResources;
        long image = Image.newestThrough(files, Long.MAX_VALUE);
        this.convertedThrough = image;
        this.imageBytes = Disk.size(Image.path(files, image));
        this.appendedAtImage = -bytesAfter(image, files.deltas().list());
    }

    private static long bytesAfter(long revision, List<Journal.Segment> segments) {
        return segments.stream()
                .filter(segment -> segment.first() > revision)
                .mapToLong(Journal.Segment::bytes)
                .sum();
    }

    /** Takes note of a published head. */
    void published(Totals totals, long appendedBytes) {
        if (totals.lastChanged() == 0) {
            imageBytes = Math.max(imageBytes, appendedBytes);
            appendedAtImage = appendedBytes;
        } else if (isIdle()) {
            boolean hasConverted = view.get().convertsBetween(convertedThrough, totals.lastChanged());
            convertedThrough = Math.max(convertedThrough, totals.lastChanged());
            if (hasConverted || appendedBytes - appendedAtImage > Math.max(imageBytes, MIN_DELTA_BYTES)) {
                appendedAtImage = appendedBytes;
                start(totals.lastChanged(), totals);
            }
        }
    }

    /** The files that no revision from {@code oldest} on needs. An image may be started, so that more can go later. */
    List<Path> spentBefore(long oldest, List<Journal.Segment> closed, Totals known) {
        // A job may have named its image without having made the name durable yet.
        if (!isIdle()) {
            return List.of();
        }
        long base = Image.newestThrough(files, oldest);
        List<Journal.Segment> passed =
                closed.stream().filter(segment -> segment.last() <= oldest).toList();
        List<Path> spent = new ArrayList<>();
        FileKind.IMAGE.numbersIn(files.images()).headSet(base).forEach(old -> spent.add(Image.path(files, old)));
        passed.stream()
                .filter(segment -> base > 0 && segment.last() <= base)
                .forEach(segment -> spent.add(segment.path()));
        if (bytesAfter(base, passed) > Disk.size(Image.path(files, base))) {
            start(oldest, known);
        }
        return spent;
    }

    private boolean isIdle() {
        if (job != null && job.isDone()) {
            await();
        }
        return job == null;
    }

    private void start(long revision, Totals known) {
        ViewDescriptor described = view.get();
        job = BackgroundTask.start(imageResources.background(), () -> {
            requireOpen();
            try (RevisionRows rows = new RevisionRows(files, described, revision, known, imageResources.scratch())) {
                Image.write(files, revision, rows.totals(), () -> {
                    requireOpen();
                    return rows.next();
                });
            }
            return Disk.size(Image.path(files, revision));
        });
    }

    private void requireOpen() {
        if (closed) {
            throw new CancellationException();
        }
    }

    /** Waits for the image being written. A fault is only reported, since images just speed up reads. A damaged one is deleted if an older one can serve. */
    void await() {
        BackgroundTask<Long> ended = job;
        job = null;
        try {
            imageBytes = ended == null ? imageBytes : ended.await();
        } catch (LockstepException e) {
            imageResources.notices().accept("view " + view.get().name() + " could not write an image: " + e.report());
            Disk.delete(Image.draft(files));
            FileKind.IMAGE.numbersIn(files.images()).stream()
                    .filter(image -> e.code() == ErrorCode.STORE_DAMAGED
                            && Image.path(files, image)
                                    .toString()
                                    .equals(e.facts().get(Fact.FILE))
                            && Files.exists(Image.path(files, Image.newestThrough(files, image - 1))))
                    .forEach(image -> Disk.delete(Image.path(files, image)));
        }
    }

    /** Gives up an image that is being written. */
    @Override
    public void close() {
        closed = true;
        if (job != null) {
            job.awaitEnd();
        }
    }
}
