package dev.lockstep.mysql.source.internal.server;

/** MySQL or MariaDB. It is detected from the server, whatever the URL's scheme says. */
public enum ServerProduct {
    MYSQL,
    MARIADB
}
