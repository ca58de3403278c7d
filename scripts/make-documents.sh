#!/bin/sh
# Remakes the committed test documents and the contract example's from their flat-ODF sources.
# Needs LibreOffice (Writer, Calc and Impress) and qpdf. The tests need neither.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
profile=$(mktemp -d)
trap 'rm -rf "$profile"' EXIT

convert() {
  format=$1
  shift
  soffice "-env:UserInstallation=file://$profile" --headless --convert-to "$format" "$@" >/dev/null
}

cd "$root/test/fixtures/documents"
convert pdf sources/terms.fodt sources/scan.fodt
convert docx sources/terms.fodt
convert doc sources/terms.fodt
convert xlsx sources/totals.fods
convert pptx sources/review.fodp
qpdf --encrypt secret secret 256 -- terms.pdf locked.pdf
qpdf --encrypt "" secret 256 --extract=n -- terms.pdf restricted.pdf

# The command line cannot set a password on an Office file, but a macro can.
cat >"$profile/user/basic/Standard/Module1.xba" <<MACRO
<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">
Sub Encrypt
  Dim settings(1) As New com.sun.star.beans.PropertyValue
  settings(0).Name = "FilterName" : settings(0).Value = "MS Word 2007 XML"
  Dim keys(1) As New com.sun.star.beans.NamedValue
  keys(0).Name = "OOXPassword" : keys(0).Value = "secret"
  keys(1).Name = "CryptoType" : keys(1).Value = "Standard"
  settings(1).Name = "EncryptionData" : settings(1).Value = keys()
  terms = StarDesktop.loadComponentFromURL(ConvertToURL("$PWD/terms.docx"), "_blank", 0, Array())
  terms.storeToURL(ConvertToURL("$PWD/locked.docx"), settings())
  terms.close(True)
End Sub
</script:module>
MACRO
timeout 60 soffice "-env:UserInstallation=file://$profile" --headless macro:///Standard.Module1.Encrypt

cd "$root/examples/contract"
convert pdf sources/contract.fodt
convert xlsx sources/fees.fods
