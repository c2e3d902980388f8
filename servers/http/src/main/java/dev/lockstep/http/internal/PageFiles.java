package dev.lockstep.http.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.http.HttpStatus;

/** The files of the live page. */
final class PageFiles {
    private static final Set<String> FILES = Set.of(
            "index.html",
            "icon.svg",
            "page.css",
            "page.js",
            "api.js",
            "dom.js",
            "chart.js",
            "plan.js",
            "rows.js",
            "diffs.js");

    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");

    private PageFiles() {}

    /** Says whether the request is for one of them. */
    static boolean send(HttpCall call) throws IOException {
        String name = call.path().equals("/") ? "index.html" : call.path().substring(1);
        if (!FILES.contains(name)) {
            return false;
        }
        try (InputStream file = requireNonNull(PageFiles.class.getResourceAsStream("page/" + name), name)) {
            String type = requireNonNull(TYPES.get(name.substring(name.indexOf('.') + 1)));
            call.send(HttpStatus.OK_200, type, file.readAllBytes());
        }
        return true;
    }
}
