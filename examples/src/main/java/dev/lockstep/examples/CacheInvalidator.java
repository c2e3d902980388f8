package dev.lockstep.examples;

import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.ViewReader;
import dev.lockstep.revisions.StoreReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/**
 * Keeps a cache right from another process: it drops each key that a view's delta touches. It saves its position after the
 * effects, so a crash can repeat an eviction, and never miss one.
 *
 * <p>Arguments: the store's folder, the view, and a file for the position.
 */
public final class CacheInvalidator {
    private static final Duration WAIT = Duration.ofSeconds(30);

    interface Cache {
        void evict(String key);

        void clear();
    }

    private CacheInvalidator() {}

    public static void main(String[] arguments) throws IOException {
        follow(Path.of(arguments[0]), arguments[1], Path.of(arguments[2]), new Cache() {
            @Override
            public void evict(String key) {
                System.out.println("evict " + key);
            }

            @Override
            public void clear() {
                System.out.println("clear");
            }
        });
    }

    /** Returns when the view is retired or the thread is interrupted. */
    static void follow(Path store, String view, Path positionFile, Cache cache) throws IOException {
        Optional<Position> position = Files.exists(positionFile)
                ? Optional.of(Position.parse(Files.readString(positionFile)))
                : Optional.empty();
        try (ViewReader reader = StoreReader.open(store).reader(view)) {
            while (!Thread.currentThread().isInterrupted()) {
                if (position.isEmpty()) {
                    position = startOver(reader, cache);
                } else {
                    Next next = reader.next(position.get(), WAIT);
                    if (next instanceof Next.Delta delta) {
                        delta.changes().forEach(change -> cache.evict(keyOf(change)));
                        position = Optional.of(delta.manifest().position());
                    } else if (next instanceof Next.Reset) {
                        position = Optional.empty();
                    } else if (next instanceof Next.Failed failed) {
                        cache.clear();
                        throw failed.cause();
                    } else if (next instanceof Next.Retired) {
                        cache.clear();
                        return;
                    }
                }
                if (position.isPresent()) {
                    save(position.get(), positionFile);
                }
            }
        }
    }

    private static Optional<Position> startOver(ViewReader reader, Cache cache) {
        return reader.newest(WAIT).map(revision -> {
            try (revision) {
                cache.clear();
                return revision.manifest().position();
            }
        });
    }

    private static String keyOf(RowChange change) {
        return Objects.requireNonNull(change.after() == null ? change.before() : change.after())
                .key()
                .toString();
    }

    private static void save(Position position, Path file) throws IOException {
        Path draft = Files.writeString(file.resolveSibling(file.getFileName() + ".draft"), position.toString());
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
