package install

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"google.golang.org/protobuf/encoding/protowire"
)

// The layout and field numbers are those of Chromium's
// components/crx_file/crx3.proto.
const (
	crxMagic      = "Cr24\x03\x00\x00\x00"
	crxPrefixSize = len(crxMagic) + 4
	maxCRXHeader  = 1 << 20

	fieldRSAProof   = 2
	fieldECDSAProof = 3
	fieldSignedData = 10000
	fieldPublicKey  = 1
	fieldSignature  = 2
)

// openCRX returns a package's zip and its publisher's key, once it has checked
// that the key is the one that id names, and that it signed the package.
func openCRX(file *os.File, id string) (archive *io.SectionReader, key []byte, err error) {
	header, err := readCRXHeader(file)
	if err != nil {
		return nil, nil, err
	}
	if archive, err = rest(file, int64(crxPrefixSize+len(header))); err != nil {
		return nil, nil, err
	}
	signed := lastField(header, fieldSignedData)
	digest := sha256.New()
	digest.Write(binary.LittleEndian.AppendUint32([]byte("CRX3 SignedData\x00"), uint32(len(signed))))
	digest.Write(signed)
	if _, err := io.Copy(digest, archive); err != nil {
		return nil, nil, err
	}
	for _, proof := range append(fields(header, fieldRSAProof), fields(header, fieldECDSAProof)...) {
		key := lastField(proof, fieldPublicKey)
		if extensionID(key) == id && verify(key, digest.Sum(nil), lastField(proof, fieldSignature)) {
			return archive, key, nil
		}
	}
	return nil, nil, errors.New("the package is not signed by the owner of that id")
}

func readCRXHeader(file io.ReaderAt) ([]byte, error) {
	notCRX := errors.New("the download is not a CRX3 package")
	prefix := make([]byte, crxPrefixSize)
	if _, err := file.ReadAt(prefix, 0); err != nil || string(prefix[:len(crxMagic)]) != crxMagic {
		return nil, notCRX
	}
	size := binary.LittleEndian.Uint32(prefix[len(crxMagic):])
	if size > maxCRXHeader {
		return nil, notCRX
	}
	header := make([]byte, size)
	if _, err := file.ReadAt(header, int64(crxPrefixSize)); err != nil {
		return nil, notCRX
	}
	return header, nil
}

// fields returns the values of a bytes field, up to any damage in the message.
func fields(message []byte, wanted protowire.Number) (values [][]byte) {
	for {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return values
		}
		if number == wanted && kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tagSize:])
			values = append(values, value)
		}
		message = message[size:]
	}
}

func lastField(message []byte, number protowire.Number) (value []byte) {
	if values := fields(message, number); len(values) > 0 {
		return values[len(values)-1]
	}
	return nil
}

// extensionID spells the first half of a key's hash with the digits a to p.
func extensionID(key []byte) string {
	sum := sha256.Sum256(key)
	id := make([]byte, 0, 32)
	for _, b := range sum[:16] {
		id = append(id, 'a'+b>>4, 'a'+b&15)
	}
	return string(id)
}

func verify(key, digest, signature []byte) bool {
	parsed, _ := x509.ParsePKIXPublicKey(key)
	switch public := parsed.(type) {
	case *rsa.PublicKey:
		return rsa.VerifyPKCS1v15(public, crypto.SHA256, digest, signature) == nil
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(public, digest, signature)
	}
	return false
}
