package dev.lockstep.cli;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.http.internal.HttpSettings;
import dev.lockstep.http.internal.JettyServer;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the HTTP server. */
final class HttpOptions {
    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            description = "Serve a live page, metrics and read-only JSON, as on localhost:8080.")
    @Nullable
    String address;

    @Option(
            names = "--http-host",
            paramLabel = "NAME",
            description = "Another name by which that server may be called.")
    List<String> hosts = new ArrayList<>();

    @Option(
            names = "--http-origin",
            paramLabel = "URL",
            description = "A site whose pages may read it, such as https://app.example.")
    List<String> origins = new ArrayList<>();

    boolean areGiven() {
        return address != null || !hosts.isEmpty() || !origins.isEmpty();
    }

    /** Gives null if no server is asked for. */
    @Nullable
    JettyServer listen(AccessPolicy access, Console console) {
        if (!areGiven()) {
            return null;
        } else if (address == null) {
            throw ErrorCode.BAD_ARGUMENT.error("--http-host and --http-origin are for --http");
        }
        JettyServer server = JettyServer.listen(
                HttpSettings.of(ListenAddress.parse(address), access, hosts, origins), console::notice);
        console.notice("Serving " + server.url());
        return server;
    }

    static JettyServer.@Nullable Serving serve(@Nullable JettyServer server, LiveEngine engine, Source source) {
        return server == null
                ? null
                : server.serve(
                        engine, source instanceof DatabaseSource database ? Optional.of(database) : Optional.empty());
    }
}
