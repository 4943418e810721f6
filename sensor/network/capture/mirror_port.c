#include "sensor/network/capture/mirror_port.h"

#include <errno.h>
#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "parsers/base/text.h"

static bool is_usable(const struct sockaddr *address) {
    if (address && address->sa_family == AF_INET6)
        return !IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return address && address->sa_family == AF_INET;
}

static bool has_no_address(const char *interface, struct error *error) {
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return error_set(error, "its addresses cannot be listed (%s)", strerror(errno));
    bool found = false;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        size_t size = strcspn(each->ifa_name, ":"); /* an alias is named eth0:1 */
        found |= size == strlen(interface) && text_starts(each->ifa_name, interface) &&
                 is_usable(each->ifa_addr);
    }
    freeifaddrs(all);
    return !found ||
           error_set(error, "it has an address, so this machine's own traffic may use it");
}

/* A veth names its peer as its link, and does not depend on it as a VLAN does on its parent. */
static bool ties_to(const struct nlmsghdr *message, int index) {
    const struct ifinfomsg *link = NLMSG_DATA(message);
    bool on_it = false, has_master = false, elsewhere = false, paired = false;
    unsigned left = (unsigned)IFLA_PAYLOAD(message);
    for (const struct rtattr *at = IFLA_RTA(link); RTA_OK(at, left); at = RTA_NEXT(at, left)) {
        has_master |= at->rta_type == IFLA_MASTER;
        elsewhere |= at->rta_type == IFLA_LINK_NETNSID;
        on_it |= at->rta_type == IFLA_LINK && memcmp(RTA_DATA(at), &index, sizeof index) == 0;
        paired |= at->rta_type == IFLA_LINKINFO &&
                  memmem(RTA_DATA(at), RTA_PAYLOAD(at), "veth", sizeof "veth");
    }
    return link->ifi_index == index ? has_master : on_it && !elsewhere && !paired;
}

/* 1 if it does, 0 if not, and -1 with errno set. */
static int carries_a_device(int route, int index) {
    struct {
        struct nlmsghdr header;
        struct ifinfomsg link;
    } request = {.header = {sizeof request, RTM_GETLINK, NLM_F_REQUEST | NLM_F_DUMP, 0, 0}};
    if (send(route, &request, sizeof request, 0) < 0)
        return -1;
    for (;;) {
        struct nlmsghdr reply[2048];
        ssize_t size = recv(route, reply, sizeof reply, 0);
        if (size <= 0)
            return -1;
        size_t left = (size_t)size;
        for (const struct nlmsghdr *at = reply; NLMSG_OK(at, left); at = NLMSG_NEXT(at, left)) {
            if (at->nlmsg_type != RTM_NEWLINK)
                return at->nlmsg_type == NLMSG_DONE ? 0 : -1;
            if (ties_to(at, index))
                return 1;
        }
    }
}

bool mirror_port_check(const char *interface, struct error *error) {
    unsigned index = if_nametoindex(interface);
    if (!index)
        return error_set(error, "it is not one device");
    if (!has_no_address(interface, error))
        return false;
    int route = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    int carries = route < 0 ? -1 : carries_a_device(route, (int)index);
    if (carries < 0)
        error_set(error, "the devices on it cannot be listed (%s)", strerror(errno));
    else if (carries)
        error_set(error, "it is in a bridge or bond, or carries a VLAN or another device");
    if (route >= 0)
        close(route);
    return carries == 0;
}
