package dev.lockstep.cli.internal.run;

import dev.lockstep.access.Access;
import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.http.HttpServer;
import java.util.ArrayList;
import java.util.List;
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
    HttpServer open(Access access, Console console) {
        if (!areGiven()) {
            return null;
        } else if (address == null) {
            throw ErrorCode.BAD_ARGUMENT.error("--http-host and --http-origin are for --http");
        }

        HttpServer.Builder builder = HttpServer.at(address).access(access);
        hosts.forEach(builder::allowHost);
        origins.forEach(builder::allowOrigin);
        HttpServer server = builder.open();
        console.notice("Serving " + server.url());
        return server;
    }
}
