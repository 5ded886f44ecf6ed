#!/usr/bin/env bash
# deb.sh VERSION: packs the files that were installed under debian/kict, into the folder above this one.
set -euo pipefail
version=$1 tree=debian/kict
maintainer="${DEBFULLNAME:-kict} <${DEBEMAIL:-root@localhost}>"

cat >debian/control <<END
Source: kict
Section: text
Priority: optional
Maintainer: $maintainer

Package: kict
Architecture: any
Depends: \${shlibs:Depends}, curl, ca-certificates, make
Recommends: wordnet-base
Suggests: gnuplot-nox, lbzip2, bzip2, xz-utils, zstd, bash-completion
Description: label text from a few examples, on your own machine
 kict-classify labels the rows of a spreadsheet from a handful of examples.
 It is made of small filters, which also run the experiments of the KICT and
 KPT++ papers.
END
printf 'kict (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
    "$version" "$maintainer" "$(date -R)" >debian/changelog

gzip -9nr $tree/usr/share/man
mkdir $tree/DEBIAN
chmod -R u+rwX,go+rX,go-w,a-s $tree
dpkg-shlibdeps --warnings=0 $tree/usr/bin/* 2> >(grep -v 'should already be installed\|not an ELF' >&2)
dpkg-gencontrol -P$tree
dpkg-deb --root-owner-group -Zgzip --build $tree ..
