package dev.lockstep.cli;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.control.Control;
import dev.lockstep.core.internal.control.Request;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** How the commands that change a store reach it. */
final class Commands {
    private static final long DEFAULT_MEMORY_BYTES = 1 << 30;

    static final String WHERE =
            "It goes through the running engine, or opens the stopped store itself. It is safe to repeat.";

    private Commands() {}

    static long defaultMemory() {
        return Math.min(DEFAULT_MEMORY_BYTES, Runtime.getRuntime().maxMemory() / 2);
    }

    static Settings settings(Console console) {
        return Settings.inline(defaultMemory(), Clock.systemUTC(), console::notice);
    }

    static int send(Request request, StoreOption store, Console console) throws IOException {
        return send(request, null, new SourceOptions(), Engine::open, store, console);
    }

    static int send(
            Request request,
            @Nullable String sourceName,
            SourceOptions options,
            BiFunction<Path, Settings, Engine> opener,
            StoreOption store,
            Console console)
            throws IOException {
        String answer;
        try (Source source = sourceName == null ? null : Sources.open(sourceName, options, console);
                Control control = Control.open(store.folder, Optional.ofNullable(source), settings(console), opener)) {
            if (source != null && control.isRemote()) {
                requireFollowed(source, control, console);
            }
            console.onStop(control::stop);
            answer = control.send(request);
        }
        console.print(answer.isEmpty() ? "" : answer + "\n");
        return 0;
    }

    /** A running engine takes snapshots from its own source, whichever one a command names. */
    private static void requireFollowed(Source named, Control engine, Console console) {
        Optional<String> position = engine.position();
        if (named instanceof DatabaseSource database && position.isPresent()) {
            database.requireOriginOf(position.get());
        } else {
            console.notice("An engine is running, and takes any snapshot from the source that it follows.");
        }
    }
}
